//! The adapters' meter. `kedalio_bindings::Meter` says what each step means.

use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::machine::Machine;

#[wasm_bindgen]
#[derive(Debug)]
pub struct Meter(kedalio_bindings::Meter);

#[wasm_bindgen]
#[derive(Debug)]
pub struct ModelCall(kedalio_bindings::ModelCall);

#[wasm_bindgen]
impl Meter {
    #[wasm_bindgen(constructor)]
    pub fn new(prices: &str) -> Result<Self> {
        Ok(Self(kedalio_bindings::Meter::new(prices)?))
    }

    pub fn describe(&self, description: &str) -> Result<ModelCall> {
        Ok(ModelCall(self.0.describe(description)?))
    }

    #[wasm_bindgen(js_name = readRequest)]
    pub fn read_request(&self, body: &[u8]) -> Result<ModelCall> {
        Ok(ModelCall(self.0.read_request(body)?))
    }

    /// The JSON of a `status` and a `body`.
    pub fn refusal(reason: &str) -> String {
        let (status, body) = kedalio_bindings::Meter::refusal(reason);
        serde_json::json!({ "status": status, "body": body }).to_string()
    }

    pub fn hold(
        &self,
        machine: &mut Machine,
        now: f64,
        run: &str,
        id: &str,
        call: &ModelCall,
    ) -> Result<String> {
        Ok(machine.at(now)?.hold_call(run, id, &self.0, &call.0)?)
    }

    pub fn settle(&mut self, call: &mut ModelCall) -> Result<String> {
        Ok(self.0.settle(&mut call.0)?)
    }
}

#[wasm_bindgen]
impl ModelCall {
    pub fn demand(&self) -> Result<String> {
        Ok(self.0.demand()?)
    }

    #[wasm_bindgen(js_name = hasSearches)]
    pub fn has_searches(&self) -> bool {
        self.0.searches() > 0
    }

    #[wasm_bindgen(js_name = isLoose)]
    pub fn is_loose(&self) -> bool {
        self.0.is_loose()
    }

    #[wasm_bindgen(js_name = countBody)]
    pub fn count_body(&self) -> Vec<u8> {
        self.0.count_body()
    }

    pub fn counted(&mut self, tokens: f64) {
        self.0.counted(tokens as u64);
    }

    pub fn grant(&mut self, run: &str, allowance: &str) -> Result<f64> {
        Ok(self.0.grant(run, allowance)? as f64)
    }

    pub fn body(&self) -> Vec<u8> {
        self.0.body().to_vec()
    }

    pub fn begin(&mut self, content_type: &str) -> Result<()> {
        Ok(self.0.begin(content_type)?)
    }

    pub fn read(&mut self, bytes: &[u8]) -> Result<bool> {
        Ok(self.0.read(bytes)?)
    }

    pub fn refused(&mut self, status: u16, body: Option<Vec<u8>>) -> Result<()> {
        Ok(self.0.refused(status, body)?)
    }

    #[wasm_bindgen(js_name = notSent)]
    pub fn not_sent(&mut self) -> Result<()> {
        Ok(self.0.not_sent()?)
    }

    pub fn report(&mut self, usage: &str) -> Result<()> {
        Ok(self.0.report(usage)?)
    }
}
